"""What the runners for Node.js share: commands, packages, `node_modules` and reports."""
