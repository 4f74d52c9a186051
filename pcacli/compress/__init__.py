"""Pictures made smaller by PCA: rebuilt from few components, or packed into an archive."""
