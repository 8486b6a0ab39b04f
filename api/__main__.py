"""`python -m animalcule`."""

from animalcule.engine.cli.app import main

if __name__ == "__main__":
    main()
