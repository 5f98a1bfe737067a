"""What the templates show: charts, figures, stored text, and the words for it all."""
