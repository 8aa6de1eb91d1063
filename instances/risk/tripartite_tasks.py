"""Print the tasks of Theorem 4.6 of arXiv 2608.26516 on ``tripartite:2``, for ``risk --tasks``.

A task is an edge with one of its ends. The edge is the target, and the marginal is uniform on the
orientations that point it at that end.
"""

import oigsat

edges = oigsat.load("tripartite:2")
print("task,target,point,weight")
for name, edge in edges.names.items():
    for point, head in zip(edges.points, edges.row(edge), strict=True):
        print(f"{name} at {head},{name},{point},1")
