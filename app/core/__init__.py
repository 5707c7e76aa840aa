"""What every part needs: settings, errors, actor, permissions, audit, i18n, crypto, tasks."""
