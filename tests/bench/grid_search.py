"""What `predict` does, as a scikit-learn script. It takes TRAIN NEW CLASS [IGNORED ...]."""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

train, new = map(pd.read_csv, sys.argv[1:3])
values, labels = train.drop(columns=sys.argv[3:]), train[sys.argv[3]]
numbers = values.select_dtypes("number").columns
columns = make_column_transformer(
    (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), values.columns.drop(numbers)),
)
grid = {
    "knn__n_neighbors": [1, 3, 5, 9, 15, 25],
    "knn__weights": ["uniform", "distance"],
    "knn__p": [1, 2],
}
search = GridSearchCV(Pipeline([("columns", columns), ("knn", KNeighborsClassifier())]), grid)
new["predicted"] = search.fit(values, labels).predict(new[values.columns])
new.to_csv(sys.stdout, index=False)
