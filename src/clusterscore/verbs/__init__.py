"""A folder for each verb, with its function, its result and its views."""
