function [steps, longest, scatter] = collatz(x, W)
% Rows whose work differs.
% scfree: x(n, 1), W(2, 2), split n
n = numel(x);
steps = zeros(size(x));
longest = 0;
scatter = zeros(2);
for i = 1:n
  v = x(i);
  if v < 1, continue; end
  while v ~= 1 && steps(i) < 200
    if mod(v, 2) == 0
      v = v / 2;
    elseif v > 1e6
      break
    else
      v = 3 * v + 1;
    end
    steps(i) += 1;
  end
  longest = max(longest, steps(i));
  pair = [steps(i) -i]';
  scatter = scatter + inv(W) * pair * pair.';
end
