"""Where text is cut into tokens: a linear model on characters."""
