"""Third step: a person's embeddings become a profile, which lessons add to."""
