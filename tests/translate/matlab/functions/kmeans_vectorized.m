function [C, idx, sse] = kmeans_vectorized(X, C, rounds)
% Lloyd's algorithm, with a matrix of all distances.
% scfree: X(n, d), C(k, d), split n
k = size(C, 1);
old = [];
for it = 1:rounds
  D = sum(X.^2, 2) - 2 * X * C' + sum(C.^2, 2)';
  [best, idx] = min(D, [], 2);
  for j = 1:k
    if any(idx == j)
      C(j, :) = mean(X(idx == j, :), 1);
    end
  end
  if isequal(idx, old), break; end
  old = idx;
end
sse = sum(best);
end
