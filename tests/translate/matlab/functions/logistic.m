function [w, steps, accuracy] = logistic(X, y, ridge)
% Newton's method.
% scfree: X(n, d), y(n, 1), split n
A = [ones(size(X, 1), 1), X];
w = zeros(size(A, 2), 1);
step = Inf;
steps = 0;
while norm(step) > 1e-6 && steps < 30
  p = sigmoid(A * w);
  H = A' * (A .* (p .* (1 - p))) + ridge * eye(length(w));
  step = H \ (A' * (y - p) - ridge * w);
  w = w + step;
  steps = steps + 1;
end
accuracy = mean((sigmoid(A * w) >= 0.5) == y);
end

function s = sigmoid(z)
s = 1 ./ (1 + exp(-z));
end
