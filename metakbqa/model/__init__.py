"""The programmer: its inputs, network, adaptation and decoding."""
