"""From a path to named columns of text, read strictly and as a stream."""
