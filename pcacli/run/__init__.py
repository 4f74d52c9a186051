"""What joins the parts: open the inputs, fit or apply a model, write the results."""
