skill-editor-unreadable = Не удаётся открыть навык
skill-editor-loading = Открываем навык…
skill-editor-more = Другие действия с навыком
skill-editor-draft-saved = Черновик сохранён
skill-editor-draft-saving = Сохраняем…
skill-editor-draft-lost = Черновик не сохранён
skill-editor-form = Форма
skill-editor-prompt = Промпт
skill-editor-description = Описание
skill-editor-files = Файлы
skill-editor-raw = Исходник
skill-editor-text-of = Текст: { $name }
skill-editor-prompt-hint = Что должен делать агент, в Markdown
skill-editor-description-hint = Подробное описание для людей, в Markdown
skill-editor-preview = Просмотр
skill-editor-tokens = { $path } · { $count ->
    [one] около { $count } токена
    *[other] около { $count } токенов
    }
skill-editor-title = Заголовок
skill-editor-title-hint = Название для людей
skill-editor-when = Когда применять
skill-editor-length = { $count } из { $limit }
skill-editor-tools = Разрешённые инструменты
skill-editor-triggers = Фразы для вызова в Hercules
skill-editor-compatibility = Что ему нужно
skill-editor-compatibility-hint = Программы или сеть
skill-editor-license = Лицензия
skill-editor-add-chip = Добавить…
skill-editor-form-refused = Правьте эти поля на вкладке «Исходник». { $cause }
skill-editor-diagnostics = Проверка
skill-editor-errors = { $count ->
    [one] { $count } ошибка
    [few] { $count } ошибки
    *[other] { $count } ошибок
    }
skill-editor-warnings = { $count ->
    [one] { $count } замечание
    [few] { $count } замечания
    *[other] { $count } замечаний
    }
skill-editor-hints = { $count ->
    [one] { $count } совет
    [few] { $count } совета
    *[other] { $count } советов
    }
skill-editor-place = { $part }, строка { $line }
skill-editor-more-found = И ещё { $count }
skill-editor-valid = Поля верны, сканер ничего не нашёл
skill-editor-fix-quote = Взять в кавычки
skill-editor-fix-name = Назвать { $name }
skill-editor-fix-file = Создать файл
skill-editor-fix-encoding = Перевести в обычный UTF-8
skill-editor-add-file = Добавить файл
skill-editor-add = Добавить
skill-editor-rename = Переименовать
skill-editor-rename-file = Переименовать файл
skill-editor-remove-file = Удалить файл
skill-editor-path = Путь внутри навыка
skill-editor-executable = Исполняемый
skill-editor-binary = Это не текст. Файл хранится как есть
skill-editor-no-files = Скриптов и справок пока нет. Добавьте файл и упомяните его в промпте
skill-editor-files-stay = Hercules не хранит файлы, поэтому они остаются в черновике
skill-editor-changes = Изменения
skill-editor-diff = Изменённые строки
skill-editor-saved = Сохранено на диске
skill-editor-your-draft = Ваш черновик
skill-editor-same = Нет отличий от «{ $other }»
skill-editor-no-lines = { $path } отличается, но не строками текста
skill-editor-changed-file = Изменённый файл
skill-editor-next-change = Следующее изменение
skill-editor-previous-change = Предыдущее изменение
skill-editor-revert-change = Откатить это изменение
skill-editor-revert-all = Откатить всё
skill-editor-undo = Вернуть как было
skill-editor-fold = Скрыть нижнюю панель
skill-editor-unfold = Показать нижнюю панель
skill-editor-version = Версия { $number }
skill-editor-version-on = Версия { $number } на { $agent }
skill-editor-no-versions = Версий пока нет. Их создают сохранение и отправка
skill-editor-changed-on-disk = Навык изменили на диске после начала вашего черновика. Отличия видны в «Изменениях»
skill-editor-changed-on-agent = Навык изменили на агенте после начала вашего черновика. Отличия видны в «Изменениях»
skill-editor-overwrite = Перезаписать моим черновиком
skill-editor-keep-draft = Оставить мой черновик
skill-editor-take-theirs = Отбросить мой черновик
skill-editor-export = Экспортировать как пакет…
skill-editor-export-title = Экспорт пакета
skill-editor-export-detail = Преобразует черновик в .skillpkg, который может импортировать Hercules.
skill-editor-save = Сохранить навык
skill-editor-last-copy = Копия агента в последний раз
skill-editor-without-agent = Агент сейчас не может отдать этот навык. Продолжайте работу с черновиком и отправьте его позже.
skill-editor-tester = На ком проверять
skill-editor-assistants = Ассистенты, которым он доступен
skill-editor-give = Дать ассистенту
skill-editor-tools-detail = Для пакетов и других программ. Ассистенты Plenum следуют своим разрешениям.
