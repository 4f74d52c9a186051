"""Could a file have come from where a model's rows came from? What is kept to tell, and the tests."""
