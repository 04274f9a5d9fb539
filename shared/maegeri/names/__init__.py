"""What documents name, such as models, tables and earlier results, and where that is found."""
