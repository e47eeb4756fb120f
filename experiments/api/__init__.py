"""One public function for each command. docs/reference/functions.md lists them."""
