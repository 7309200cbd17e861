"""What the builds share: values that remember the spans they came from, and the choice of span to edit."""
