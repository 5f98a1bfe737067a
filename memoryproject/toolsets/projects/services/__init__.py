"""What only Memory Layer's tools need: answers, activities and briefings."""
