/* No symbol of ours can be taken for another library's, or the reverse. */
{
  global: headrace_*;
  local: *;
};
