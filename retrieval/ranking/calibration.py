"""Brings other models' similarities to the default model's scale, on which ranking was tuned.

Some models put every text in one narrow cone: E5 gives unrelated texts a cosine of 0.75. Taking
the cone's axis out of the query, and stretching what is left, brings those back to about zero.
Stored vectors are not touched.
"""

from functools import cache

import numpy as np

from retrieval.embedders import Embedder, Recipe, Vectors, unit

TUNED_ON = "all-MiniLM-L6-v2"
# Unrelated texts that are less alike than this need no correction.
NARROW = 0.25
UNRELATED = (
    "Our train was twenty minutes late again.",
    "Revenue grew by four percent in the third quarter.",
    "She is learning to play the cello.",
    "Restart the server after changing its configuration.",
    "Add two eggs and whisk until smooth.",
    "My brother broke his ankle while skiing.",
    "Glaciers carved these valleys long ago.",
    "Thanks, that sounds like a lovely idea!",
    "Tenants must give one month's notice.",
    "He scored twice before half time.",
    "Parliament votes on Thursday.",
    "I never finished reading that novel.",
)


def is_tuned_on(recipe: Recipe) -> bool:
    return recipe.model.endswith(TUNED_ON)


def calibrated(model: Embedder, query: Vectors) -> Vectors:
    if is_tuned_on(model.recipe):
        return query
    axis, usual_cosine = _cone(model)
    if not NARROW < usual_cosine < 0.99:
        return query
    rest = unit((query - (query @ axis) * axis)[None])[0]
    # What is left of a passage's vector, off the axis, is about this long.
    stretched: Vectors = rest / np.float32(np.sqrt(1 - usual_cosine))
    return stretched


@cache
def _cone(model: Embedder) -> tuple[Vectors, float]:
    vectors = model.embed_passages(UNRELATED)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    middle = vectors.mean(axis=0)
    return middle / np.linalg.norm(middle), float(cosines.mean())
