function [whole, each, some, flags, found] = lengths(X, y)
% Norms, and numbers as conditions.
% scfree: X(n, d), y(n, 1), split n
whole = norm(X, 'fro');
some = [any(X, 1), any(any(X, 2))];
flags = ~y;
each = zeros(size(y));
found = 0;
for i = 1:numel(y)
  if isnan(X(i, 1)) || X(i, 1)
    each(i) = norm(X(i, :));
  end
  if y(i), found = 1; end
end
