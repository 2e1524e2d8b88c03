function [right, left, fitted, spread, by_rows] = quotients(X, S, W)
% scfree: X(n, d), S(d, d), W(k, d), split n
right = X / S;
left = S \ X';
fitted = X / W;
U = chol(S' * S + eye(size(S, 1)));
spread = (U \ (U' \ X'))';
by_rows = zeros(size(X));
for i = 1:size(X, 1)
  by_rows(i, :) = X(i, :) / S;
end
