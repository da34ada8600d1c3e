"""Models that run on the runtime's windows but on no phone: a closed-set classifier and a feedback perceptron."""
