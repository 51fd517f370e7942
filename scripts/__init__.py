"""What builds the data and the weights that the package ships, and checks the wheel."""
