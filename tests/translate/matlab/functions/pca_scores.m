function [lambda, scores, explained] = pca_scores(X, m)
% scfree: X(n, d), split n
Z = (X - mean(X)) ./ std(X);
[V, L] = eig(Z' * Z / (size(X, 1) - 1));
[lambda, order] = sort(diag(L), 'descend');
V = V(:, order(1:m));
V = V * diag(sign(V(1, :)));
scores = Z * V;
explained = cumsum(lambda) / sum(lambda);
