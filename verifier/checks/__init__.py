"""One module a claim kind: claims in, evidence out."""
