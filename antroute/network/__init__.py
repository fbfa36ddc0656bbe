"""Topologies, their readers, traffic and optimal bounds."""
