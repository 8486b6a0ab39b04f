"""What a wheeled agent is made of. Its senses, brain, muscles and gut share only these."""
