"""What `stackprop parse` reads and writes."""
