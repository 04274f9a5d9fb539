"""The equations of the body, written once for plain numbers and for the compiler."""
