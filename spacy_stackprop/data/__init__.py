"""What flows through a model, as plain arrays that know no Doc."""
