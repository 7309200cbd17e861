add_subdirectory(detail)
