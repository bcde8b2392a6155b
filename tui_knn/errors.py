"""The one kind of error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy."""
