"""A stand-in for GitHub on loopback, modelled on its documentation and never compared with the live service."""
