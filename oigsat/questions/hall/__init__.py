"""The maximum over samples: Hall complexities, and what follows from them."""
