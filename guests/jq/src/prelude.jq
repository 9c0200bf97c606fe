# jaq's own `del` moves an object's last key into the gap.
def del(f):
  def without($path):
    if getpath($path[:-1]) == null then .
    else getpath($path[:-1]) |= with_entries(select(.key != $path[-1])) end;
  [path(f)] as $paths
  | if all($paths[]; .[-1] | type == "string")
    then reduce ($paths | sort | reverse[]) as $path (.; without($path))
    else f |= empty end;

# In jq, and missing from jaq.
def IN(values): . as $wanted | any(values; . == $wanted);
def IN(source; values): any(source | IN(values); .);
