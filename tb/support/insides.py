"""Finds what lies inside a module: hollow instances, and counts that no run can take far enough."""

from cocotb.handle import HierarchyArrayObject, HierarchyObject


def inside(scope, name):
    """Return all registers or instances that have this name, in the order of their paths.

    In a netlist they lie further down, and a generate block is a part of the name.
    """
    found = []
    for each in scope:
        if each._name.strip("\\ ").rpartition(".")[2] == name:
            found.append(each)
        elif isinstance(each, HierarchyObject | HierarchyArrayObject):
            found += inside(each, name)
    return sorted(found, key=lambda each: each._path)
