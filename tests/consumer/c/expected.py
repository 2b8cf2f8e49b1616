"""usage: expected.py FAMILY FOLDER PHOTO

Writes a model's folder and in it a large JPEG, and prints the bytes of transformers' tensors.
"""

import sys

import numpy
import transformers
from PIL import Image

family, folder, photo = sys.argv[1:]
processor = getattr(transformers, f"{family}ImageProcessor")()
processor.save_pretrained(folder)
Image.open(photo).convert("RGB").resize((1500, 1100)).save(f"{folder}/photo.jpg")
tensors = processor(Image.open(f"{folder}/photo.jpg"), return_tensors="pt")
for tensor in tensors.values():
    sys.stdout.buffer.write(numpy.asarray(tensor).tobytes())
