"""Where does our own code spend its time? usage: own_code.py PROFILE FOLDER_OF_OUR_OBJECTS"""

import sys

import profkit


def main(path: str, folder: str) -> None:
    ours = profkit.load(path).show_only(lambda function: function.object.startswith(folder))
    for row in ours.top(10, by="object"):
        print(f"{'~' if row.self_estimated else ' '}{row.self / ours.total():6.1%}  {row.name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
