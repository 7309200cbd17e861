"""What Meson and Starlark share: both are small languages like Python, and are held in its syntax trees."""
