"""Laying, spreading and following a scent."""
