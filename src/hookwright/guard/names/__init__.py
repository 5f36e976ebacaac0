"""What a name says about a file: that it is vital, regenerable, protected or secret."""
