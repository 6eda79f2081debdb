"""The IR as text, in `.nmir` files and in the tests of passes."""
