"""What Qt's generators add: includes of the files that moc and uic make, and resource collections."""
