"""Write predictions.csv: what many small classifiers say about the wines they most disagree on.

Run it as ``python instances/make_predictions.py``; it needs scikit-learn.
"""

import csv
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

POINTS = 10


def classifiers(features: list[str]) -> Iterator[tuple[str, list[int], BaseEstimator]]:
    """Four kinds of classifier on each pair of features: a name, the columns and the model."""
    for pair in combinations(range(len(features)), 2):
        seen = "+".join(features[column] for column in pair)
        yield f"lda({seen})", list(pair), LinearDiscriminantAnalysis()
        yield f"bayes({seen})", list(pair), GaussianNB()
        yield f"5nn({seen})", list(pair), KNeighborsClassifier(5)
        yield f"tree({seen})", list(pair), DecisionTreeClassifier(max_depth=3, random_state=0)


def main() -> None:
    wine = load_wine()
    train, test = train_test_split(
        np.arange(len(wine.target)), test_size=0.5, random_state=0, stratify=wine.target
    )
    data = StandardScaler().fit(wine.data[train]).transform(wine.data)
    predictions = {
        name: model.fit(data[train][:, columns], wine.target[train]).predict(data[test][:, columns])
        for name, columns, model in classifiers(wine.feature_names)
    }
    table = np.array(list(predictions.values()))
    majority = np.array([np.bincount(column).max() for column in table.T])
    disputed = sorted(np.argsort(majority, kind="stable")[:POINTS], key=test.__getitem__)
    with Path(__file__).with_name("predictions.csv").open("w", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(["model", *(f"wine{test[column]}" for column in disputed)])
        for name, row in predictions.items():
            writer.writerow([name, *wine.target_names[row[disputed]]])


if __name__ == "__main__":
    main()
