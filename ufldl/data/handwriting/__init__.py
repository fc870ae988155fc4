"""From a photo or a drawing to digits as MNIST would hold them.

`ink` tells ink from paper, `rules` rubs out ruled lines, `marks` gathers the rest into digits and
rows, and `framing` does to each digit what MNIST's makers did.
"""
