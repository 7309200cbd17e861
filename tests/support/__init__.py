"""What the tests share: scratch repositories, and the reader and runner of `*.cases` files."""
