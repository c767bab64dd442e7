"""From a Frame to a Picture, as a chain of small passes put in order by `renderer`."""
