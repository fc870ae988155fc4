"""From a photo or a drawing to digits as MNIST would hold them.

`ink` tells ink from paper, `marks` gathers it into digits and rows, and `framing` does to each
digit what MNIST's makers did.
"""
