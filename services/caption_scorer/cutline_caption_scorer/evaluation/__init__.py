"""Gold captions, and how found captions are judged against them."""
