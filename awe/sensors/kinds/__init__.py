"""One module for each kind of sensor. A new one needs no other change."""
