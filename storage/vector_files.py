"""Milvus Lite keeps a deleted row on disk until its partition is dropped. The server compacts by itself."""

from storage.vectors import WRITE_TIMEOUT, Collection, connection


def keeps_deleted_rows() -> bool:
    with connection() as client:
        return "lite" in client.get_server_version(timeout=WRITE_TIMEOUT)


def drop_partition(collection: Collection, owner: int) -> None:
    """Remove the files of an owner's partition, with the vectors of all who share it. The next write makes it anew."""
    place = collection.name, collection.partition(owner)
    with connection() as client:
        if client.has_collection(collection.name, timeout=WRITE_TIMEOUT) and client.has_partition(
            *place, timeout=WRITE_TIMEOUT
        ):
            client.drop_partition(*place, timeout=WRITE_TIMEOUT)  # It flushes first, which empties the log too.
