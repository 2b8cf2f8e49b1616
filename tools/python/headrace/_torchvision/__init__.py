"""torchvision's and timm's transforms as text. Neither library is imported for it."""

from headrace._torchvision.translator import Translator as Translator
