"""From a statement to a result: judge one input, find the inputs worth judging, or sample until settled."""
